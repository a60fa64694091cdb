AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Copies the lines that hold a text from a data lake to an output bucket.

Parameters:
  InputBucket:
    Type: String
  InputPrefix:
    Type: String
    Default: ""
    Description: The job may read only the keys that start with this.

Globals:
  Function:
    Runtime: provided.al2023
    Architectures: [arm64]
    Handler: bootstrap
    CodeUri: build/
    Environment:
      Variables:
        OUTPUT_BUCKET: !Ref OutputBucket

Resources:
  OutputBucket:
    Type: AWS::S3::Bucket

  Plan:
    Type: AWS::Serverless::Function
    Properties:
      MemorySize: 3538 # two cores: one inflates, and one finds the lines
      Timeout: 900
      Environment:
        Variables:
          STEP: plan
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Sub arn:${AWS::Partition}:s3:::${InputBucket}
              Condition:
                StringLike:
                  s3:prefix: !Sub ${InputPrefix}*
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${InputBucket}/${InputPrefix}*
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${OutputBucket.Arn}/plans/*

  Read:
    Type: AWS::Serverless::Function
    Properties:
      MemorySize: 1769 # one whole core; 128 works too
      Timeout: 300
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${InputBucket}/${InputPrefix}*
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${OutputBucket.Arn}/output/*
            - Effect: Allow
              Action: s3:ListBucket # or S3 would report a missing output as "denied"
              Resource: !GetAtt OutputBucket.Arn

  Job:
    Type: AWS::Serverless::StateMachine
    Properties:
      Name: !Ref AWS::StackName # fixed, because its role must name it
      Policies:
        - Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource: [!GetAtt Plan.Arn, !GetAtt Read.Arn]
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${OutputBucket.Arn}/plans/*
            - Effect: Allow
              Action: [s3:PutObject, s3:GetObject, s3:ListMultipartUploadParts, s3:AbortMultipartUpload]
              Resource: !Sub ${OutputBucket.Arn}/reports/*
            - Effect: Allow
              Action: states:StartExecution
              Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}
            - Effect: Allow
              Action: [states:DescribeExecution, states:RedriveExecution, states:StopExecution]
              Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${AWS::StackName}/*
      DefinitionSubstitutions:
        PlanArn: !GetAtt Plan.Arn
        ReadArn: !GetAtt Read.Arn
        Bucket: !Ref OutputBucket
        Partition: !Ref AWS::Partition
      Definition:
        StartAt: Plan
        States:
          Plan:
            Type: Task
            Resource: ${PlanArn}
            Parameters:
              run.$: $$.Execution.Name
              input.$: $
            ResultPath: $.plan
            Retry:
              - ErrorEquals: [Lambda.ServiceException, Lambda.SdkClientException, Lambda.TooManyRequestsException]
            Next: EachSplit
          EachSplit:
            Type: Map
            Label: EachSplit
            MaxConcurrency: 100
            ItemReader:
              Resource: arn:${Partition}:states:::s3:getObject
              ReaderConfig:
                InputType: JSONL
              Parameters:
                Bucket: ${Bucket}
                Key.$: $.plan.splits
            ItemSelector:
              split.$: $$.Map.Item.Value
              run.$: $$.Execution.Name
              contains.$: $.contains
            ItemProcessor:
              ProcessorConfig:
                Mode: DISTRIBUTED
                ExecutionType: STANDARD
              StartAt: Read
              States:
                Read:
                  Type: Task
                  Resource: ${ReadArn}
                  ResultPath: $.out
                  Retry:
                    - ErrorEquals: [NoProgressError]
                      MaxAttempts: 0
                    - ErrorEquals: [States.ALL]
                      MaxAttempts: 5
                      JitterStrategy: FULL
                  Next: IsDone
                IsDone:
                  Type: Choice
                  Choices:
                    - Variable: $.out.done
                      BooleanEquals: true
                      Next: Done
                  Default: TakeRest
                TakeRest:
                  Type: Pass
                  Parameters:
                    split.$: $.out.rest
                    run.$: $.run
                    contains.$: $.contains
                  Next: Read
                Done:
                  Type: Pass
                  OutputPath: $.out.result
                  End: true
            ResultWriter:
              Resource: arn:${Partition}:states:::s3:putObject
              Parameters:
                Bucket: ${Bucket}
                Prefix: reports
            ResultPath: $.report
            Next: IsPlanned
          IsPlanned:
            Type: Choice
            Choices:
              - Variable: $.plan.rest
                StringEquals: ""
                Next: Finished
            Default: Plan
          Finished:
            Type: Succeed

Outputs:
  Job:
    Value: !Ref Job
  OutputBucket:
    Value: !Ref OutputBucket
