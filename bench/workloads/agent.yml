- import_playbook: converge.yml

- name: Weigh the agent once it is idle
  hosts: fleet
  remote_user: deploy
  become: true
  gather_facts: false
  tasks:
    - name: Read its resident memory
      shell: sleep 3; awk '/VmRSS/ {printf "%.1f", $2 / 1024}' /proc/$PPID/status
      register: resident
    - name: Tell it
      debug: {msg: "note: an idle agent holds {{ resident.stdout }} MB"}
