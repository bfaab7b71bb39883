"""The `jaxjerk` command."""

import gc
import sys

import typer

from jaxjerk.cli import export, fit, fuse, inspect, report, run, serve, smooth
from jaxjerk.cli.console import complain, escape_unprintable
from jaxjerk.errors import JaxJerkError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command("fit")(fit.fit)
app.command("inspect")(inspect.inspect)
app.command("report")(report.report)
app.command("run")(run.run)
app.command("export")(export.export)
app.command("serve")(serve.serve)
app.command("smooth")(smooth.smooth)
app.command("fuse")(fuse.fuse)


@app.callback()
def jaxjerk() -> None:
    """Decompose hand and head motion into minimum-jerk submovements."""
    escape_unprintable()


def main() -> None:
    # Looking for garbage among modules and compiled kernels, mostly at exit, would take a fifth of a short run.
    gc.freeze()
    gc.set_threshold(5000)
    try:
        app()
    except JaxJerkError as error:
        complain(str(error))
        sys.exit(1)
    finally:
        gc.freeze()
