"""Install, use and run a version in a throw-away folder."""
