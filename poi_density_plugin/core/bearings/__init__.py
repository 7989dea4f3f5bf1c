"""What a bearing means and how it errs: the part that every estimator shares."""
