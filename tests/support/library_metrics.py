"""What SciPy and scikit-learn give, from arrays of gold and predicted values."""

from scipy import stats
from scipy.optimize import linear_sum_assignment
from sklearn import metrics


def matched_accuracy(gold, predicted):
    table = metrics.cluster.contingency_matrix(gold, predicted)
    return table[linear_sum_assignment(table, maximize=True)].sum() / len(gold)


LIBRARY = {
    "pearson": lambda gold, predicted: stats.pearsonr(gold, predicted).statistic,
    "spearman": lambda gold, predicted: stats.spearmanr(gold, predicted).statistic,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "auc": lambda gold, predicted: metrics.roc_auc_score(gold, predicted, multi_class="ovr"),
    "log_loss": metrics.log_loss,
    "accuracy": matched_accuracy,
    "nmi": metrics.normalized_mutual_info_score,
    "ari": metrics.adjusted_rand_score,
}
