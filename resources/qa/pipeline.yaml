# Does a classifier gain from losing stop words? Task 1 reads the questions as they are,
# and task 2 reads what task 0 leaves of them. Task 3 searches the sample corpus.
task:
  id: 0
  technique: StopWords
  parameters:
    stopwords: english
  predicts:
    predict_train: true
    predict_test: true
  used_datasets: [questions]
  generated_result: keywords
---
task:
  id: 1
  technique: LinearSVC
  used_datasets: [questions]
  evaluation:
    should_evaluate: true
    metrics:
      f1_score: {average: macro}
      accuracy:
---
task:
  id: 2
  technique: LinearSVC
  used_datasets:
    - name: questions
      input_fields:
        question: keywords
  evaluation:
    should_evaluate: true
    metrics:
      f1_score: {average: macro}
      accuracy:
---
task:
  id: 3
  technique: BM25
  used_datasets: [corpus]
  evaluation:
    should_evaluate: true
    metrics:
      recall_gold: {k: [1, 3]}
      map_gold:
