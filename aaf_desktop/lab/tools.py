"""All Lab tools, in the order in which the Lab page lists them."""

from aaf_desktop.lab.experiments.tool import FROM_CHOICES, FROM_FILES
from aaf_desktop.lab.game.tool import GAME
from aaf_desktop.lab.muc.tool import MUC
from aaf_desktop.lab.triples.tool import BASELINE, KYBOT, TRIPLES

TOOLS = (FROM_CHOICES, FROM_FILES, MUC, TRIPLES, KYBOT, BASELINE, GAME)
