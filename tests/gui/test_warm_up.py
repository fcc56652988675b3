import subprocess
import sys

_RACE = """
import os, sys, threading
from PySide6 import QtWidgets
from aaf_desktop.gui.warm_up import make_qt_classes

app = QtWidgets.QApplication([])
make_qt_classes(app, app.quit)
app.exec()
sys.setswitchinterval(1e-5)
for name in "QSplitter QTableView QTreeView QComboBox QTabWidget QLineEdit QSpinBox".split():
    other = threading.Thread(target=getattr, args=(QtWidgets, name))
    other.start()
    getattr(QtWidgets, name)().ensurePolished()
    other.join()
os._exit(0)
"""


def test_two_threads_may_use_a_qt_class_for_the_first_time_at_once():
    assert subprocess.run([sys.executable, "-c", _RACE], check=False).returncode == 0
