"""Column names that hint at a role. Each pattern is for the whole of a name, as `hints.words` spells it."""

import re

_NUMBER = r"(no|nr|n|num|number|nummer|numero|#|id|code|codigo|codice|name|nom|nombre|nome|bezeichnung|编号|号)"
_OF = r"(de la|de|du|del|d|da|do|di)"
_ANY_WORD = r"(\w+ )?"


def _numbered(nouns: str) -> re.Pattern[str]:
    """The nouns alone, and as in 'lot no', 'numéro de lot' and 'Chargennummer'."""
    return re.compile(rf"({_NUMBER} ({_OF} )?)?({nouns})((s|n|en)? ?{_NUMBER})?")


IDENTIFIER = re.compile(
    r"(.* )?(id|folds?|run order|std order|standard order)|id .*|index|#|no|nr|runs|order|rows?|unnamed \d+"
    r"|obs(ervation)?|(row|serial|s|sl|sr|record|lfd|laufende|zeilen) ?(no|nr|num|number|nummer|code|name)"
    r"|\w*reihenfolge|(ordre|orden|ordem|ordine)( (de |d |des )?(std|est\w*|padrao|essais?|passage|corrida|ensaios?))?"
    r"|序号|编号"
)
FOLD = re.compile(r"(.* )?folds?")
# These are identifiers where each row has its own whole number.
COUNTER = _numbered(r"number|num|nummer|numero|std|code|case|entry|item")
DESIGN_RECORD = re.compile(
    r"(pt|point|space|build) ?type|cent(er|re) ?(pt|point)|(punkt|pkt) ?typ|zentr(al)? ?(punkt|pkt)"
    r"|(type|tipo) (de )?(pt|point|punto|ponto)|(pt|point|punto|ponto) ?centr(al)?"
)
PATTERN = re.compile(r"pattern|muster|configuration|patron")
REPLICATE = _numbered(
    r"((bio|tech)\w* )?(reps?|repl|replicates?|replication)|repetition|repeat|duplicate|triplicate"
    r"|\w*wiederholung|wdh|replikat|replicat|replica|repeticion|repeticao|ripetizione|herhaling|powtorzenie|tekerrur"
    r"|ulangan|重复|反復|반복"
)
# These count replicates where they run 1, 2, 3, 1, 2, 3 down the rows.
SUBSAMPLE = _numbered(r"piece|sub ?sample|aliquot|scan|reading|measurement|injection|messung|mesure|medicion|medicao")
SPREAD = re.compile(
    r"(.* )?(sd|s d|stdev|std|std dev|se|sem|stderr|standard (deviation|error)"
    r"|stabw|standardabweichung|ecart type|desviacion (estandar|tipica)|desvio padrao)( .*)?"
)
SELENIUM = re.compile(r"(?<![A-Za-z])Se(?![A-Za-z])")  # within the name as written, and no standard error
SAMPLE = _numbered(
    r"(.* )?id|sample|specimen|plot|probe|parzelle|echantillon|parcelle|muestra|amostra|parcela|campione|monster"
    r"|probka|numune|sampel|образец|样品|样本|試料|시료"
)
LOT = _numbered(
    rf"{_ANY_WORD}(lot|batch)|lots|batches|charge|\w{{3,}}(?<!dis)(?<!re)charge|los|partie|ansatz|cuvee|fournee"
    r"|lote|partida|batelada|lotto|partij|partia|parti|партия|批次|批号|ロット"
)
# A trial is a lot, but 'trial 1, 2, 3' is also how people number replicates.
TRIAL = _numbered(
    rf"{_ANY_WORD}(trial|experiment)|exp|expt|run|test|(feld)?versuch|lauf|essai|ensayo|ensaio|experimento|corrida"
    r"|prova|esperimento|proef|deneme|опыт|试验|实验"
)
BLOCK = _numbered(r"blocks?|blk|blocke|blocs?|bloques?|blocos?|blocco|blocchi|blok|блок|区组")
LABEL = _numbered(
    rf"{_ANY_WORD}(variety|cultivar|genotype|hybrid|species|strain|breed|brand|supplier|origin|site|location|region"
    r"|farm|operator|panell?ist|assessor|judge|type|kind|category)|sex|gender"
    r"|\w*sorte|\w*typ|stamm|standort|herkunft|variete|souche|espece|lieu|variedade?|genotipo|especie|cepa|localidade?"
    r"|tipo( de \w+)?|type de \w+|varieta|ras|odmiana|cesit|varietas|сорт|品种|品種"
)
# These are labels where they run 1, 2, 3, and may be doses where they do not.
TREATMENT = _numbered(
    rf"{_ANY_WORD}(treatment|method)|trt|treat|group|class|formulation|recipe|diet|product|machine|solvent|packaging"
    r"|behandlung|variante|verfahren|methode|gruppe|rezeptur|traitement|modalite|groupe|recette"
    r"|tratamiento|tratamento|trattamento|metodo|grupo|formulacion|formulacao|behandeling|perlakuan|处理"
)
QUANTITY = re.compile(
    r"(.* )?(temp|temperatur[ea]?|ph|dose|dosis|dosage|conc|concentration|speed|rpm|pressure|cycles?|pass|passes"
    r"|zyklen|zyklus|ciclos?)( .*)?"
)
