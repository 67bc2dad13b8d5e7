# SayCanPay as published: two fine-tuned BERTs, and two negatives for each step. It needs a GPU.
defaults: [saycanpay]
encoder: google-bert/bert-base-uncased
fine_tune: true
negatives: paper
plans: 800
batch_size: 4
learning_rate: 0.00005
