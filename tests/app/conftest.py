import shutil
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication

from mocapsum_app.application import create_application
from mocapsum_app.commands.opening import add_own_lane
from mocapsum_app.session.session import Session
from mocapsum_core.demo.install import install_demo
from mocapsum_core.takes import open_take
from support.driving import Driver


@pytest.fixture(scope="session")
def qapp():
    return QApplication.instance() or create_application()


@pytest.fixture(autouse=True)
def no_leaked_threads():
    yield
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    leaked = [thread.name for thread in threading.enumerate() if thread.name.startswith(("job", "autosave"))]
    assert not leaked


@pytest.fixture(scope="session")
def installed_demo(tmp_path_factory):
    return install_demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture
def demo_path(installed_demo, tmp_path):
    """The synthetic dance as a file, with its project beside it."""
    shutil.copytree(installed_demo.parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / installed_demo.name


@pytest.fixture
def empty_session(qtbot):
    session = Session()
    yield session
    session.shut_down()


@pytest.fixture
def session(empty_session, demo_path, qtbot):
    """A session on the synthetic dance, with cleaning done."""
    take = open_take(demo_path)
    add_own_lane(empty_session, take)
    empty_session.open(take)
    qtbot.waitUntil(lambda: empty_session.jobs.idle, timeout=60_000)
    return empty_session


@pytest.fixture
def empty_desk(qtbot):
    """The real window, driven by keys and the mouse."""
    driver = Driver()
    yield driver
    driver.close()


@pytest.fixture
def desk(empty_desk, demo_path):
    """The real window on the synthetic dance."""
    return empty_desk.open(demo_path)
