from cfcore_authoring.conformance.kit import check_component as check_component
from cfcore_authoring.conformance.kit import check_plugin as check_plugin
from cfcore_authoring.conformance.kit import conformance_trials as conformance_trials
from cfcore_authoring.conformance.rules import Trial as Trial
