"""The colours of the report and of figures of tracks. Each has one meaning.

They stay apart under protanopia, deuteranopia and tritanopia. Those of the roles are Okabe and Ito's.
"""

RECORDED, FITTED = "#b0b0b0", "#000000"
ERROR, FAULT, SELECTED = "#cc3311", "#882255", "#785ef0"
ROLES = {"preparatory": "#009e73", "primary": "#0072b2", "corrective": "#e69f00"}
SHADE = "#555555"  # of the keys to a probability, which stand for bells of any colour
