"""`Study`, `Decision`, and the result of each question. Start at study.py."""

from metrics_core.study.calculator import REVIEW, Along, Calculator, Price
from metrics_core.study.cases import Cases, Move
from metrics_core.study.comparison import ComparisonResult, Standing, Switch
from metrics_core.study.decision import Decision
from metrics_core.study.disclosure import may_show_stress
from metrics_core.study.evaluation import Evaluation, Margin
from metrics_core.study.holdout import Holdout
from metrics_core.study.inputs import ReadOptions, several
from metrics_core.study.policy import PolicyResult
from metrics_core.study.recheck import RecheckResult
from metrics_core.study.rereading import reread_plan, swapped_plan
from metrics_core.study.result import Result
from metrics_core.study.scenario import Cache, Scenario
from metrics_core.study.segments import SegmentResult
from metrics_core.study.slider import PAIRS, Dots, Pairs, Slider, profit_at_random
from metrics_core.study.study import Study
from metrics_core.study.tiers import TierResult, fewer_tiers
from metrics_core.study.today import NO_STRESS, Stress, Versus, unshared_today
