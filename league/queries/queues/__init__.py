"""What pages and the matcher read of queues."""
