import gc
import os
import re
import subprocess
import sys
from pathlib import Path

import jax
import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("repeatable")
gc.set_threshold(100_000)  # tracing makes so many objects that the default spends a tenth of the time collecting

UNOPTIMISED = "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true"
OLDER_EMITTERS = "--xla_cpu_use_fusion_emitters=false --xla_cpu_parallel_codegen_split_count=1"
MOST_MAPS = 25_000
SEARCHING = re.compile(r"tests/(cli|decomposition|report|server|study|tracking|fit/test_fit_batch|model/test_noise)")


def pytest_configure():
    """Compile quickly and run slower, since compiling is most of the tests' time. Child processes inherit this.

    Set XLA_FLAGS, even to nothing, to test with the code that users get.
    """
    if "XLA_FLAGS" not in os.environ:
        probe = [sys.executable, "-c", "from jaxlib import xla_client; xla_client.make_cpu_client()"]
        os.environ["XLA_FLAGS"] = f"{UNOPTIMISED} {OLDER_EMITTERS}"
        if subprocess.run(probe, capture_output=True).returncode:  # XLA aborts on a flag that it does not know
            os.environ["XLA_FLAGS"] = UNOPTIMISED


def pytest_collection_modifyitems(config, items):
    """Put the tests that run the search first. One worker then takes them, and the other need not compile it too."""
    items.sort(key=lambda item: not SEARCHING.match(item.path.relative_to(config.rootpath).as_posix()))


@pytest.fixture(scope="session", autouse=True)
def own_compilation_cache(tmp_path_factory):
    """Workers, and the processes that tests start, share their compilations, and leave the user's cache alone."""
    from jaxjerk.runtime.cache import keep_compilations  # only now, after jaxtyping has hooked the imports

    base = tmp_path_factory.getbasetemp()
    folder = str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "compilations")
    os.environ.update(JAX_COMPILATION_CACHE_DIR=folder, JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS="0.1")
    jax.config.update("jax_compilation_cache_dir", folder)
    keep_compilations()  # as the commands do, so that the order of the tests does not decide what they can share


@pytest.fixture(autouse=True)
def room_for_compilations(request):
    """Linux allows a process 65,530 memory maps, and compiled gradients take thousands. With no more, XLA crashes."""
    maps = Path("/proc/self/maps")
    if request.node.get_closest_marker("slow") and maps.exists() and maps.read_bytes().count(b"\n") > MOST_MAPS:
        jax.clear_caches()
        gc.collect()


@pytest.fixture
def x64():
    with jax.enable_x64(True), jax.numpy_rank_promotion("raise"):
        yield


@pytest.fixture(params=["float32", "float64"])
def dtype(request):
    with jax.enable_x64(request.param == "float64"), jax.numpy_rank_promotion("raise"):
        yield request.param
