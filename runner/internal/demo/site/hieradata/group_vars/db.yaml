---
tier: database
