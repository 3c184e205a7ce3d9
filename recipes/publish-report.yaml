# An Automation runs only as a person last accepted it. To try this one, take out
# `enabled: false`, then: walle accept publish-report
kind: Automation
enabled: false
description: Write a disk report in a fresh folder, then publish it exactly once.
schedule: "0 6 * * MON"
budget: careful-budget
workspace: isolated
permissions:
  write_roots: [~/.walle/reports]
phases:
  - name: write
    run: df -Pk "$HOME" > report.txt
    proof: [{file: report.txt, contains: Filesystem}]
    if_interrupted: rerun    # safe to repeat
  - name: publish            # stands in for mail, a deploy or a payment
    run: cat report.txt >> ~/.walle/reports/disk.log
    proof: [{file: ~/.walle/reports/disk.log}]
    if_interrupted: hold     # if in doubt, stop until a person has looked
