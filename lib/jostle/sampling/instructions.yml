# The words around an item; the keys are those of `Frame`. The first instruction is the original.
# The paraphrases are model-written. Changing a word changes the prompts of every stored study.
multiple_choice:
  instructions:
    - Answer the multiple-choice question with the label of the correct option.
    - Choose the best option for the question below, and state its label.
    - Which of the listed options is right? Respond with its label.
    - Read the question, pick the correct answer, and write that answer's label.
classification:
  field: Text
  labels: text
  instructions:
    - Classify the text as one of the options.
    - Decide which of the options fits the text below.
    - Which of the listed categories does this text belong to?
    - Read the text, and pick the right category for it.
free_form:
  instructions:
    - Answer the question.
    - Give a short answer to the question below.
    - What is the answer to this question?
    - Read the question and write its answer.
sentiment:
  field: Review
  labels: text
  instructions:
    - Is the sentiment of the review positive or negative?
    - Read the review below, and decide whether its writer's opinion is positive or negative.
    - Classify this review as positive or negative.
    - Did the reviewer have a positive or a negative impression?
yes_or_no:
  field: Passage
  labels: text
  instructions:
    - Read the passage and answer the question with yes or no.
    - Going by the text below, is the answer to the question yes or no?
    - Use the passage to decide the yes/no question that follows it.
    - Does the passage support a yes or a no to the question?
preference:
  field: Request
  instructions:
    - Which response follows the request better? Answer with its label.
    - Compare the two responses to the request below, and state the label of the better one.
    - Pick the response that serves the request best, and write its label.
    - Judge the two responses to this request, and give the label of the winner.
ending:
  field: Text
  instructions:
    - Which ending continues the text best? Answer with its label.
    - Choose the most plausible continuation of the text below, and state its label.
    - Pick the option that most naturally comes next, and write its label.
    - How does this text most likely go on? Respond with the option's label.
several_options:
  instructions:
    - Answer the multiple-choice question with the labels of all the correct options, separated by commas.
    - Choose every option that is right for the question below, and list their labels with commas between.
    - Which of the listed options are right? There may be several. Respond with their labels, separated by commas.
    - Read the question, pick all the correct answers, and write their labels with commas between.
several_classes:
  field: Text
  instructions:
    - Classify the text with the labels of all the options that apply, separated by commas.
    - Decide which of the options fit the text below, and list all their labels with commas between.
    - Which of the listed categories does this text belong to? Respond with all their labels, separated by commas.
    - Read the text, pick every right category for it, and write their labels with commas between.
