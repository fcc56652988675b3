agents:
  - tests.toy:senses
  - tests.toy:topics
  - tests.toy:places
