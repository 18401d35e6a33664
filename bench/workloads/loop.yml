- name: One task with many items
  hosts: fleet
  gather_facts: false
  tasks:
    - name: Make folders
      file: {path: "/srv/loop/{{ item }}", state: directory}
      loop: "{{ range(count | int) | list }}"
      register: made
