task:
  id: 4
  name: answer_type_classification
  technique: LinearSVMLinearQuestionClassification
  used_datasets:
    - dataset:
      name: sample
      input_fields: {query: result_task_1}
  evaluation:
    should_evaluate: true
    type: ValueComparison
    fields: {answer_type: result_task_4}
---
task: {id: 2, ignore: true, technique: NotWrittenYet}
---
task:
  id: 1
  technique: nltkTokenizerWithoutStopWords
  predicts: {predict_train: true, predict_test: true}
  used_datasets:
    - used_dataset:
        name: sample
        evaluation: {should_evaluate: false}
