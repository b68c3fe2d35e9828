import os

# Tests run in several processes, and so do some of the commands that they start.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


def pytest_configure(config):
    """Compile once, before xdist starts its workers."""
    if getattr(config.option, "numprocesses", None) and not hasattr(config, "workerinput"):
        from imbsvm.solvers import compile_all

        compile_all()
