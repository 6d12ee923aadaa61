"""The words around an item, for each kind of task."""

from jostle.core.task import Frame

# The paraphrases in every frame are model-written.
MULTIPLE_CHOICE = Frame(
    (
        "Answer the multiple-choice question with the label of the correct option.",
        "Choose the best option for the question below, and state its label.",
        "Which of the listed options is right? Respond with its label.",
        "Read the question, pick the correct answer, and write that answer's label.",
    )
)
CLASSIFICATION = Frame(
    (
        "Classify the text as one of the options.",
        "Decide which of the options fits the text below.",
        "Which of the listed categories does this text belong to?",
        "Read the text, and pick the right category for it.",
    ),
    field="Text",
    labels="text",
)
FREE_FORM = Frame(
    (
        "Answer the question.",
        "Give a short answer to the question below.",
        "What is the answer to this question?",
        "Read the question and write its answer.",
    )
)
SENTIMENT = Frame(
    (
        "Is the sentiment of the review positive or negative?",
        "Read the review below, and decide whether its writer's opinion is positive or negative.",
        "Classify this review as positive or negative.",
        "Did the reviewer have a positive or a negative impression?",
    ),
    field="Review",
    labels="text",
)
