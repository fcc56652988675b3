version: 2
name: second
answer: last-number
agents:
  - name: plan
    chat:
      model: any
      address: http://127.0.0.1:9/v1
      prompt: "Plan how to solve: {text}"
      samples: 2
  - agent: mine:step
    samples: 3
    repeat: 4
