# Answers a question from a corpus: rewrite it, retrieve sentences, and answer from each.
# docs/live.md says how to start the server.
name: live
answer: whole
agents:
  - name: rewrite
    chat:
      address: &address http://127.0.0.1:8080/v1
      model: &model local
      prompt: "Ask this question in other words: {text}"
      samples: 2
      temperature: 0.7
      max_tokens: 20
      stop: "\n"

  - agent: sentences:Retriever
    parameters: {corpus: ../qa/corpus.json}
    strategy: {name: top-x, x: 2}

  - name: answer
    chat:
      address: *address
      model: *model
      system: Extract the answer from the text. Reply with one to three words.
      prompt: |-
        Text: {sentence}
        Question: {text}
        Short answer:
      samples: 4
      temperature: 0.7
      max_tokens: 24
      stop: "\n"
