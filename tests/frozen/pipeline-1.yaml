version: 1
name: frozen
rating: ADD-MIN
agents:
  - agent: mine:words
    parameters: {most: 3}
    strategy: {name: top-x, x: 2, same_word: true}
  - agent: mine:Echo
    name: Echo
    parameters: {times: 2}
