"""All Lab tools, in the order in which the Lab page lists them."""

from aaf_desktop.lab.experiments.tool import TOOLS as EXPERIMENTS
from aaf_desktop.lab.game.tool import TOOLS as GAME
from aaf_desktop.lab.muc.tool import TOOLS as MUC
from aaf_desktop.lab.triples.tool import TOOLS as TRIPLES

TOOLS = (*EXPERIMENTS, *MUC, *TRIPLES, *GAME)
