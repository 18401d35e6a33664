---
password: known to web1 alone
