- role: user
  content: |
    Question: {{ question }}

    Response A: {{ response_a }}

    Response B: {{ response_b }}

    Which response answers the question better? Reply with A, B or tie.
