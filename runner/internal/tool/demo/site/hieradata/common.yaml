---
tier: general
password: not set
