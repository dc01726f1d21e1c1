"""What column names and cell values tend to mean, in the languages that files arrive in."""

import re
import unicodedata


def plain(text: str) -> str:
    """Text with its case, width, spacing and stray quotes evened out."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip("\"'\ufeff ")


def words(name: str) -> tuple[str, ...]:
    """The words and numbers in a name, in lower case.

    >>> words("P_BAD1"), words("rawPrediction")
    (('p', 'bad', '1'), ('raw', 'prediction'))
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return tuple(re.findall(r"[^\W\d_]+|\d+", plain(spaced)))


def contains(whole: tuple[str, ...], part: tuple[str, ...]) -> bool:
    """Whether the words of `part` stand together, in order, among those of `whole`."""
    return bool(part) and any(whole[i : i + len(part)] == part for i in range(len(whole)))


class Vocabulary:
    """Words that mark a role. A `*` stands for any letters, as compounds and Japanese need."""

    def __init__(self, entries: str) -> None:
        self._pattern = re.compile("|".join(e.replace("*", ".*") for e in entries.split()))

    def __contains__(self, name: str) -> bool:
        return any(self._pattern.fullmatch(word) for word in words(name))


def is_only(name: str, *kinds: Vocabulary) -> bool:
    """Whether a name has a word of the first kind, and none that is of no kind.

    >>> is_only("n_cases", COUNT), is_only("login_count", COUNT)
    (True, False)
    """
    return name in kinds[0] and all(any(word in kind for kind in kinds) for word in words(name))


TRUTH = Vocabulary(
    "true truth ytrue ytest actual* observed obs target outcome* gt tatsächlich* "
    "ziel* *実績* *正解* *目的変数*"
)
OUTCOME = Vocabulary("y label* class result* event response status gb test real ergebnis *結果*")
CREDIT = Vocabulary(
    "default* bad pd delinquen* chargeoff repaid dpd *ausfall* "
    "défaut impago *延滞* *デフォルト* *貸倒*"
)
CAMPAIGN = Vocabulary(
    "subscri* respon* purchas* convert* conversion bought sale propensity *kauf* *成約* *購入*"
)
_RETENTION = "churn* exited attrition gekündigt *解約* *退会* *流失*"
_FRAUD = "fraud* frode *不正(?![解確])*"
_SCREENING = "readmi* died death mortality"
EVENT = Vocabulary(
    f"{_RETENTION} {_FRAUD} {_SCREENING} survived spam defect defective click clicked cancell?ed "
    "*违约*"
)
RETENTION = Vocabulary(f"{_RETENTION} attrited unsubscri* leaver *離反*")
CANCELLED, CONTRACT = Vocabulary("cancel*"), Vocabulary("subscri* member* contract policy plan")
"""Together they mean that a customer left. A cancelled flight or order does not."""
FRAUD = Vocabulary(f"{_FRAUD} isfraud chargebacks? *betrug*")
SCREENING = Vocabulary(
    f"{_SCREENING} disease[ds]? diagnos(is|ed) cancer carcinoma malignan* tumou?r sepsis diabet* "
    "biopsy *疾患* *診断* *罹患* *がん *がんの* *癌*"
)
NO_EVENT = Vocabulary("good repaid paid performing current non not no gut kein* nicht *なし 非*")
_NOT, _NOT_IN_ONE_WORD = Vocabulary("non not no kein* nicht"), Vocabulary("*なし 非*")
FEATURE = Vocabulary(
    "previous prior past marital employment sex gender region country "
    "segment group split fold partition set channel branch "
    "geschlecht *性別*"
)
PREDICTED = Vocabulary(
    "pred preds ypred predict* scored classification hat yhat into decision forecast* "
    "fitted oof predich[oa] predicci* previs[tã]* prédi* vorhersage* prognose* "
    "entscheidung *予測* *判定*"
)
PROBABILITY = Vocabulary(
    "p ip phat pd prob probs proba* *probabilit* yprob* propensity confidence certainty likelihood "
    "*wahrscheinlichkeit* *確率*"
)
SCORE = Vocabulary(
    "*score scores scorecard* risk points logit* margin rating model* champion challenger "
    "logistic boosted xgb* lgbm lightgbm catboost gbm forest svm punkte *スコア* *点数*"
)
OUTPUT = Vocabulary("score prob proba probability スコア")
SUBSCRIPT = Vocabulary("y [0-9]+")
DIAGNOSTIC = Vocabulary("resid* error err loss cooksd sigma std se threshold cutoff")
FINAL = Vocabulary("total final overall gesamt* *合計* *総合*")
CURRENCY = Vocabulary("currency ccy währung devise moneda 通貨")
INCUMBENT = Vocabulary("old current champion existing legacy baseline incumbent")
ID = Vocabulary(
    "id uid uuid guid key index row rownames unnamed no nr number *nummer customerid userid "
    "accountid loanid *番号*"
)
_PATIENT = "patient(en)?(id|nr|nummer)? mrn 患者(id|no|番号|コード)?"
_CUSTOMER = (
    "(cust|customer|client|borrower|member|kunden?)(id|nr|nummer)? (顧客|会員)(id|no|番号|コード)?"
)
PATIENT, CUSTOMER = Vocabulary(_PATIENT), Vocabulary(_CUSTOMER)
PERSON = Vocabulary(
    f"{_PATIENT} {_CUSTOMER} (user|subject|person|participant|account|household|student)(id)? "
    "(被験者|ユーザー?|口座)(id|no|番号|コード)?"
)
GROUPING = Vocabulary(
    "branch* store* shop office outlet agency agent dealer site region* area district territory "
    "zip* post* product* channel segment group class category campaign batch model* filial* "
    "*支店* *店番* *店舗* *地域* *郵便* *商品* *営業所* *代理店* *拠点* *部署* *地区*"
)
"""What many cases share, though it has a number."""
AMOUNT = Vocabulary(
    "amount amt amnt limit exposure ead principal balance *betrag* montant importe *金額* *残高* "
    "*(融資|貸付|貸出|借入|与信|限度|申込|取引|請求|決済|購入|利用)額*"
)
PRICED = Vocabulary("loan credit kredit* value order sale sales revenue sum *融資* *売上*")
"""An amount only if a currency stands beside it."""
WEIGHT = Vocabulary(
    "weights? wts? wgt ipt?w sampl(e|ing)weights? pweight "
    "(stichproben)?gewicht(ung)? *重み *ウ[ェエ]イト"
)
SAMPLING = Vocabulary(
    "sampl* survey design case obs observation instance row ipt?w pweight stichproben* "
    "*サンプ* *抽出* *標本*"
)
BODY = Vocabulary("height bmi length größe *身長*")
COUNT = Vocabulary("count cnt freq frequency n cases anzahl *件数*")
PERIOD = Vocabulary("date day week month quarter year period vintage cohort time")
OCCASION = Vocabulary(
    "frame* visit* wave round session slice segment window step trial occasion rep repeat* "
    "statement cycle snapshot mob tenure timestep timepoint side eye days weeks months years "
    "monat* jahr* woche mes mois *月* *年* *週* *回* *日"
)
"""With `PERIOD`, what tells apart the rows of one case."""
MONTH = Vocabulary(
    "jan(uar[y]?)? feb(ruar[y]?)? mar(ch)? m[aä]rz? apr(il)? ma[yi] jun[ei]? jul[yi]? aug(ust)? "
    "sep(t|tember)? o[ck]t(ober)? nov(ember)? de[cz](ember)? q"
)
BIRTH = Vocabulary("birth* dob born geburt* naissance nacimiento *生年*")
CASE = Vocabulary("case row rows")
COUNTER = Vocabulary("index idx row rownames unnamed")
LOGIT = Vocabulary("logit* logprob*")

MODEL = Vocabulary(
    "model* modèle algo algorithm classifier clf estimator learner method config wflow *モデル*"
)
SETTING = Vocabulary(
    "depth alpha lambda gamma c k lr rate penalty cost mtry trees estimators neighbou?rs layers "
    "leaves epochs? seed run param* setting* checkpoint variant version"
)
TASK = Vocabulary("task dataset endpoint benchmark aufgabe tarea *タスク*")
NAME = Vocabulary("name id type version key")
FOLD = Vocabulary("*fold* cv resample*")

SPLIT = Vocabulary("split partition partind subset *分割*")
PART_FILLER = Vocabulary(
    "is in for used use set data dataset sample split flag ind row rows part データ"
)
TRAINING = Vocabulary(
    "train training trn tr trainval* train(ing)?(set|data) trainings* istrain learn learning fit "
    "entrenamiento treino treinamento entra[iî]nement apprentissage 学習* 訓練* 训练*"
)
VALIDATION = Vocabulary(
    "val vali valid validate validation validationset validierung* validaci[oó]n validação cal "
    "calib calibration dev devel development tune tuning 検証* 验证*"
)
TESTING = Vocabulary(
    "test testing tst testset testdat* teste prueba eval evaluation oos outofsample "
    "テスト* 評価* 测试*"
)
VAGUE_PART = Vocabulary("tr fit learn learning eval evaluation oos cal dev tune")
"""Parts of a split as values, but too often something else as a column's name."""
HOLDOUT = Vocabulary("holdout heldout")
OUT_OF_TIME = Vocabulary("oot outoftime otv")
PARTS = (TRAINING, VALIDATION, TESTING, HOLDOUT, OUT_OF_TIME)
"""From the part that a model saw most of to the one that is furthest from it."""

UNMISTAKABLE = frozenset(
    "y ytrue ytest label truelabel actual truth groundtruth target outcome observed obs".split()
)
"""Whole names, less their spacing, that only an outcome has."""
SURE, TELLING = 6, 3
_OUTCOME_RANKS = (
    (FEATURE, 0),
    (TRUTH, TELLING),
    (CREDIT, 2),
    (CAMPAIGN, 2),
    (EVENT, 2),
    (OUTCOME, 1),
)


def outcome_rank(name: str) -> int:
    """How surely a name is an outcome's: from 0, not at all, to `SURE`."""
    if "".join(words(name)) in UNMISTAKABLE:
        return SURE
    if words(name) == ("from",):  # as SAS calls it
        return TELLING
    return next((rank for kind, rank in _OUTCOME_RANKS if name in kind), 0)


def is_negated(name: str, kind: Vocabulary) -> bool:
    """Whether a name speaks of the absence of something of this kind.

    >>> [is_negated(name, FRAUD) for name in ("not_fraud", "fraud-free", "not_present_fraud")]
    [True, True, False]
    """
    padded = ("", *words(name), "")
    return any(
        before in _NOT or word in _NOT_IN_ONE_WORD or after == "free"
        for before, word, after in zip(padded, padded[1:], padded[2:], strict=False)
        if word in kind
    )


def is_count(name: str) -> bool:
    """Such as "count" or "n_cases", and not "login_count"."""
    return is_only(name, COUNT, CASE)


YES = frozenset(
    "1 yes y true t positive pos + ja sim tak 是 wahr oui vrai si sí はい あり 有 有り".split()
)
NO = frozenset(
    "0 -1 no n false f negative neg - nein não nie 否 falsch non faux いいえ なし 無 無し".split()
)
MISSING = frozenset(
    [
        *"na n/a n.a. nan <na> nat null none nil missing unknown pending tbd ? . - -- – —".split(),
        *"#n/a #na #nv #value! #div/0! #num! #ref! \\n k.a. 不明".split(),
        "",
    ]
)

_TOTALS = "totals?|sum|summe|gesamt|gesamtsumme|gesamtergebnis|合計|総計|計|average|mean|平均"
TOTAL_ROW = re.compile(rf"(grand |overall )?({_TOTALS})( ?:| ?\(.*\))?")
SUBTOTAL_ROW = r"(?i)^\s*(sub-? ?total|zwischensumme|小計)"
