- name: Send a tree of files
  hosts: fleet
  gather_facts: false
  tasks:
    - name: Synchronize it
      synchronize: {src: /scratch/tree/, dest: /srv/tree/}
      when: module == "synchronize"
    - name: Copy it
      copy: {src: /scratch/tree/, dest: /srv/tree/}
      when: module == "copy"
