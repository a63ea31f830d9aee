"""A synthetic Razorpay shop and delivery kitchen, with known faults: for the evaluation and the demo."""
