"""Pipelines and work that misbehave, importable by a worker process."""

import os
import time

from aaf_desktop.exploring.agent import agent
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.files.writing import writing
from tests import toy


@agent(name="Senses")
def senses(text):
    if "crash" in text:
        os._exit(7)
    if "fail" in text:
        raise ValueError("no such word")
    return toy.senses(text)


PIPELINE = Pipeline([senses, toy.topics, toy.places])


def write_forever(path, *, progress):
    with writing(path) as file:
        file.write(b"half")
        progress("writing")
        time.sleep(600)
