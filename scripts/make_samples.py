"""Make the sample runs and the sample study anew from sample_runs/sentences.csv.

The judgments beside the runs are labels, not output, and stay as they are.
"""

from __future__ import annotations

from aaf_desktop import Plan, explore, load_judgments, load_pipeline, save_run
from aaf_desktop.files.places import SAMPLES
from aaf_desktop.measuring.gaps import gaps_in
from aaf_desktop.sources.texts_to_explore import read_texts
from aaf_desktop.stores.gold.judgment_forms import BESIDE_RUNS
from aaf_desktop.stores.runs.run_files import run_stem
from aaf_desktop.study.making.design import StudyDesign, collect_material, draft_study
from aaf_desktop.study.making.handout import Handout
from aaf_desktop.trees.dataset import dataset_of

FOLDER = SAMPLES / "language"
FORMATS = {"beam": ".aaf", "none": ".json", "top-x": ".json"}  # beam as JSON would take 10 MB
STUDY_TEXTS = ("01-court", "03-kitchen", "12-sport")


def main() -> None:
    pipeline = load_pipeline(reader="none")  # so that they can be explored on without the extra
    if not pipeline.model:
        raise SystemExit("The samples need the model, which could not be had.")
    for old in FOLDER.glob("*.*.*"):
        old.unlink()
    runs = []
    for text in read_texts(SAMPLES / "sentences.csv"):
        for preset, suffix in FORMATS.items():
            runs.append(explore(text.text, pipeline, Plan(preset), text_id=text.id))
            save_run(runs[-1], FOLDER / (run_stem(text.id, preset) + suffix))
    design = StudyDesign(title="A sample study", contact="nobody, since this is only a sample")
    asked = [run for run in runs if run.provenance.text_id in STUDY_TEXTS]
    study = draft_study(collect_material(asked), design)
    Handout(study, SAMPLES / "sample.aafstudy").save()
    gold = load_judgments(FOLDER / BESIDE_RUNS)
    judged = dataset_of(runs, gold)
    gaps = ((x.words[0], gaps_in(judged, x).unjudged.get(0, ())) for x in judged.blocks)
    missing = {(text, about) for text, subjects in gaps for about in subjects}
    print(f"{len(runs)} runs, and a study of {study.size.seconds / 60:.1f} minutes.")
    print(f"{len(missing)} hypotheses have no judgment yet.")


if __name__ == "__main__":
    main()
