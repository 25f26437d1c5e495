import sys

from edgerec.cli import main

if getattr(sys, "frozen", False):
    from edgerec.cli.launcher import end_with_launcher

    end_with_launcher()
main()
