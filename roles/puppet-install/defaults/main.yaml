---
puppet_install_packages: [puppet]
