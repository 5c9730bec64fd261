"""The questions that can be asked of a table: their fields, and the request that the answers make."""

from farina.app.questions.comparing import Comparing
from farina.app.questions.following import Following
from farina.app.questions.modelling import Optimizing, Predicting

QUESTIONS = {question.key: question for question in (Predicting(), Optimizing(), Comparing(), Following())}
