"""Settings, embedded servers and process supervision."""
