# Explores slowly, and does what chaos.py tells it to.
_target_: puppet.Puppet
token: ${oc.env:CHAOS_SECRET}
