"""What the bias, behavioural and fairness checks share."""
