import json
import subprocess
import sys
import threading

# `decompose` prints, as a library might, and outlasts the first probe of whether the parent still reads.
NOISY_AND_SLOW = """
import time
from jaxjerk.cli import main
from jaxjerk.server import pipes, session

def decompose(recording):
    print("noise", flush=True)
    time.sleep(2 * pipes.PROBE_SECONDS)
    raise session.RequestError("done")

session.decompose = decompose
main()
"""


def test_every_line_is_answered_after_the_input_ends_and_the_output_holds_nothing_else():
    lines = [b"\xff{", b"", b"[]", b"[" * 10**5, b'\xef\xbb\xbf{"id":4,"op":"decompose","time":[0],"position":[0]}']
    command = [sys.executable, "-c", NOISY_AND_SLOW, "serve"]
    done = subprocess.run(command, input=b"\r\n".join(lines), capture_output=True, check=True)
    greeting, *answers = map(json.loads, done.stdout.splitlines())
    assert (greeting["protocol"], greeting["version"]) == ("jaxjerk-serve", 1)
    assert [answer["id"] for answer in answers] == [None, None, None, 4]
    assert answers[-1]["error"]["message"] == "done"
    assert b"noise" in done.stderr


# In place of a fit, this names the parts of SciPy that the fit's modules import inside a function and that are not
# loaded yet, and reads standard input as a native library might.
PROBING = """
import pathlib, re, sys
from jaxjerk.cli import main
from jaxjerk.server import session

def decompose(recording):
    loaded = [module for name, module in sys.modules.items() if name.startswith("jaxjerk.")]
    texts = [pathlib.Path(module.__file__).read_text("utf-8") for module in loaded]
    late = {name for text in texts for name in re.findall(r"^ +(?:from|import) (scipy[.\\w]*)", text, re.MULTILINE)}
    raise session.RequestError(repr((bool(late), sorted(late - sys.modules.keys()), sys.stdin.read())))

session.decompose = decompose
main()
"""


def test_no_library_is_left_to_load_or_to_wait_while_the_input_stays_open():
    command = [sys.executable, "-c", PROBING, "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        watchdog = threading.Timer(120, server.kill)
        watchdog.start()
        server.stdin.write(b'{"op":"decompose","time":[0],"position":[0]}\n')
        server.stdin.flush()
        _, answer = server.stdout.readline(), server.stdout.readline()
        watchdog.cancel()
    assert json.loads(answer)["error"]["message"] == repr((True, [], ""))
