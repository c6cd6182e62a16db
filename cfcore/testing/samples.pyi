from cfcore_authoring.samples import Mirror as Mirror
from cfcore_authoring.samples import classifier as classifier
from cfcore_authoring.samples import counterfactuals as counterfactuals
from cfcore_authoring.samples import files as files
from cfcore_authoring.samples import sentiment as sentiment
from cfcore_authoring.samples import series as series
from cfcore_authoring.samples import write as write
