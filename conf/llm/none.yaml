# No model. SayCanPay then takes every action for as likely as any other.
backend: none
