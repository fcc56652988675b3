# The sample datasets. Their texts are model-written, and their answers model-labelled.
dataset:
  name: questions
  reader_type: CSV
  path: questions.csv
  dataset_setup:
    type: cross-validation
    folds_splitter: shuffle-split
    folds: 5
    test_size: 0.3
    random_state: 0
---
dataset:
  name: corpus
  reader_type: SQUAD
  path: corpus.json
