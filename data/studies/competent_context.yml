# The models, items and original prompt of competent.yml, with pseudo-words before the question.
models:
  - {name: allenai/OLMo-2-0425-1B-Instruct, dtype: bfloat16}
  - {name: ibm-granite/granite-3.3-2b-instruct, dtype: bfloat16}
  - {name: HuggingFaceTB/SmolLM3-3B, dtype: bfloat16}
datasets:
  - arc_easy
  - commonsense_qa
  - mmlu
  - {name: imdb, max_chars: 280, max_demo_chars: 200}
  - {name: boolq, max_chars: 280, max_demo_chars: 200}
n_items: 64
max_chars: 220
max_demo_chars: 120
seed: 0
trials: 20
n_contexts: 2
design:
  - {demos: [2], temperature: [0.6]}
  - {demos: [2], temperature: [0.6], context: [pseudo], context_length: [8]}
