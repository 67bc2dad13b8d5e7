"""Can and Pay: the two learned scores of SayCanPay."""
