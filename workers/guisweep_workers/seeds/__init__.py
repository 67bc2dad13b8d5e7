"""What a tool needs to start from people's recorded tests, by way of the key `seeds`."""
