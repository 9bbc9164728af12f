# Stands in for the Windows bootstrap script: it has the same parameters, and records what is bound to them.
[CmdletBinding()]
param(
  [Parameter(Mandatory)][string]$EKSClusterName,
  [string]$APIServerEndpoint, [string]$Base64ClusterCA, [string]$KubeletExtraArgs, [string]$KubeProxyExtraArgs,
  [string]$DNSClusterIP, [string]$ServiceCIDR, [string[]]$ExcludedSnatCIDRs, [string]$Endpoint, [string]$ContainerRuntime
)
Add-Content C:\order bootstrap
ConvertTo-Json $PSBoundParameters | Set-Content C:\parameters.json
