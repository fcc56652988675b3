"""A small source in each format, and a short way to say what was read."""

import json
import math

from aaf_desktop.sources.format_catalog import read_source
from aaf_desktop.sources.source_format import ReadOptions


def json_lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def choice(words, *logprobs):
    tokens = [{"token": "x", "logprob": n, "top_logprobs": [{"logprob": -9}]} for n in logprobs]
    given = {"content": tokens} if tokens else None
    return {"index": 0, "message": {"role": "assistant", "content": words}, "logprobs": given}


def _batch(text_id, *choices):
    return {"id": "b", "custom_id": text_id, "response": {"body": {"choices": choices}}}


def _span(words, probability):
    return {"text": words, "probability": probability, "start_logit": 1.5, "end_logit": 2.5}


def _message(words):
    return {"id": "msg_1", "type": "message", "content": [{"type": "text", "text": words}]}


_VALUES = ["café", "cave"]
_EPOCHS = [
    {"id": 1, "epoch": n, "output": {"completion": x}, "scores": {"match": {"value": "C"}}}
    for n, x in enumerate(_VALUES)
]
_TWO = [{"text": "café", "score": -1.5}, {"text": "cave", "score": -2.5}]
SOURCES = {
    "moses": {
        "nbest": "0 ||| café ||| lm: -4 tm: -1 -2 ||| -1.5\n"
        "0 ||| cave ||| lm: -5 tm: 0 -3 ||| -2.5\n"
    },
    "fairseq": {"out.txt": "S-0\tCafé\nT-0\tcafé\nH-0\t-1.5\tcafé\nP-0\t-1 -2\nH-0\t-2.5\tcave\n"},
    "kaldi": {
        "text": "u-1 café\nu-2 cave\n",
        "ac_cost": "u-1 1\nu-2 2\n",
        "lm_cost": "u-1 0.5\nu-2 0.5\n",
    },
    "espnet": {
        "1best_recog/text": "u café\n",
        "1best_recog/score": "u tensor(-1.5)\n",
        "2best_recog/text": "u cave\n",
        "2best_recog/score": "u tensor(-2.5)\n",
    },
    "squad": {"nbest.json": json_lines({"q": [_span("café", 0.7), _span("cave", 0.3)]})},
    "openai": {"out.jsonl": json_lines(_batch("q", choice("café", -1, -0.5), choice("cave", -2)))},
    "anthropic": {"out.jsonl": json_lines(*map(_message, _VALUES))},
    "inspect": {
        "log.json": json_lines({"status": "success", "eval": {"task": "t"}, "samples": _EPOCHS})
    },
    "lm-eval": {
        "out.jsonl": json_lines({"doc_id": 0, "doc": {}, "target": "x", "resps": [_VALUES]})
    },
    "humaneval": {
        "out.jsonl": json_lines(
            *({"task_id": "u", "completion": x, "passed": True} for x in _VALUES)
        )
    },
    "evalplus": {
        "out.json": json_lines(
            {"eval": {"u": [{"solution": x, "base_status": "pass"} for x in _VALUES]}}
        )
    },
    "qwen": {"out.jsonl": json_lines({"gt": "x", "code": _VALUES, "pred_score": [[1], [2]]})},
    "systems": {
        "out.jsonl": json_lines({"id": "u", "gold": "x", **{x: {"solution": x} for x in _VALUES}})
    },
    "json": {"lists.jsonl": json_lines({"id": "u", "nbest": _TWO}, {"id": "v", "nbest": []})},
    "wide": {"wide.csv": "id,hyp1,score1,hyp2,score2\nu,café,-1.5,cave,-2.5\n"},
    "table": {
        "table.csv": "text_id,layer,value,confidence,id,parent,final,correct\n"
        "u,a,café,0.5,1,,,yes\nu,b,cave,0.4,2,1,yes,no\n"
    },
}
"""The files of each format. All hold the values café and cave."""


def write_source(folder, name, encode=str.encode):
    for file, text in SOURCES[name].items():
        (folder / file).parent.mkdir(exist_ok=True)
        (folder / file).write_bytes(encode(text))
    return folder if name == "espnet" else folder / next(iter(SOURCES[name]))


def read(path, text=None, **options):
    if text is not None:
        path.write_text(text if isinstance(text, str) else json.dumps(text, indent=1))
    return read_source(path, ReadOptions(**options))


def hypotheses(rows):
    """Each as (text, layer, value, confidence), with None for an unknown confidence."""
    layers = list(rows.layers)
    return [
        (rows.ids[text], layers[depth], value, None if math.isnan(number) else round(number, 9))
        for text, depth, value, number in zip(
            rows.text, rows.depth, rows.values, rows.confidence.tolist(), strict=True
        )
    ]


def scores(rows):
    return {name: numbers.tolist() for name, numbers in rows.scores.items()}
