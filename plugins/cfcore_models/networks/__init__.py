"""Call and differentiate torch modules and Keras models."""
