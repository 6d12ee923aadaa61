"""The words around an item, for each kind of task. instructions.yml holds them."""

from jostle.core.task import Frame
from jostle.tabular.files import shipped

FRAMES = {
    name: Frame(**words | {"instructions": tuple(words["instructions"])})
    for name, words in shipped("sampling/instructions.yml").items()
}
MULTIPLE_CHOICE, CLASSIFICATION = FRAMES["multiple_choice"], FRAMES["classification"]
FREE_FORM, SENTIMENT = FRAMES["free_form"], FRAMES["sentiment"]
