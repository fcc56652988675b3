import pytest

CORPUS = """<?xml version="1.0" encoding="UTF-8" ?>
<corpus lang="en">
<text id="d0">
<sentence id="d0.s0">
<wf lemma="the" pos="DET">The</wf>
<instance id="d0.s0.t0" lemma="bank" pos="NOUN">bank</instance>
<instance id="d0.s0.t1" lemma="lend" pos="VERB">lends</instance>
<instance id="d0.s0.t2" lemma="money" pos="NOUN">money</instance>
<wf lemma="to" pos="ADP">to</wf>
<instance id="d0.s0.t3" lemma="café" pos="NOUN">cafés</instance>
<wf lemma="on" pos="ADP">on the river</wf>
<instance id="d0.s0.t4" lemma="bank" pos="NOUN">bank</instance>
</sentence>
<sentence id="d0.s1">
<wf lemma="go" pos="VERB">Go</wf>
</sentence>
<sentence id="d0.s2">
<instance id="d0.s2.t0" lemma="lawn_mower" pos="NOUN">Lawn mowers</instance>
<instance id="d0.s2.t1" lemma="zzyzx" pos="NOUN">zzyzx</instance>
</sentence>
</text>
</corpus>
"""
KEY = """d0.s0.t0 bank%1:14:00:: bank%1:06:00::
d0.s0.t1 lend%2:40:00::
d0.s0.t2 money%1:21:00::
d0.s0.t3 cafe%1:06:00::
d0.s0.t4 bank%1:17:01::
d0.s2.t0 lawn_mower%1:06:00::
d0.s2.t1 zzyzx%1:15:00::
"""


@pytest.fixture
def key(tmp_path):
    (tmp_path / "tiny.gold.key.txt").write_text(KEY, "utf-8")
    return tmp_path / "tiny.gold.key.txt"


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "tiny.data.xml").write_text(CORPUS, "utf-8")
    return tmp_path / "tiny.data.xml"
