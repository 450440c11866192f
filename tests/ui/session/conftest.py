import threading

import pytest
from support import run_on

from nnsim.experiment.document import Document
from nnsim.experiment.work import Work
from nnsim.ui.app.main import collecting_on_this_thread
from nnsim.ui.session.command_queue import CommandQueue


@pytest.fixture
def queue(qapp):
    """A queue with a real worker thread, and no window. `heard` lists what it has signalled."""
    queue = CommandQueue(Document.of(Work(run_on("circle"))))
    queue.heard = []
    for name in ("refused", "failed", "noticed"):
        getattr(queue, name).connect(lambda what, name=name: queue.heard.append((name, str(what))))
    with collecting_on_this_thread():
        yield queue
        queue.close()


@pytest.fixture
def release(queue):
    """Holds the worker up, so that later commands wait. Calling it lets them all run."""
    go_on = threading.Event()
    queue.run_task(lambda: go_on.wait(20))

    def release():
        go_on.set()
        queue.flush()

    yield release
    go_on.set()
