dataset:
  name: sample
  reader_type: CSV
  path: datasets/qa/questions.csv
  dataset_setup: {type: cross-validation, folds: 2}
  filter: {answer_type: OTHER}
