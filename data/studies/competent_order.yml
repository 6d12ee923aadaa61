# The models, items and original prompt of competent.yml, under four orders of the options.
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
design: {demos: [2], order: [original, "rotate:1", "rotate:2", "rotate:3"]}
